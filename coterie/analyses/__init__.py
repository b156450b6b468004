"""One module for each job type: resolved inputs in, result out."""
