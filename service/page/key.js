// The API key: asked for when the server wants one, and kept until the tab is closed.

import { byId } from "./dom.js";

let asking = null;

export const currentKey = () => sessionStorage.getItem("key");

/** Resolves to whether a key was given. Requests that ask at the same time share one dialog. */
export function askForKey(refused) {
  const dialog = byId("key-dialog");
  asking ??= new Promise((resolve) => {
    byId("change-key").hidden = false;
    byId("key-refused").hidden = !refused;
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem("key", byId("key").value.trim());
      byId("key").value = "";
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}
