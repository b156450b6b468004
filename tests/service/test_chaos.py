from tests import chaos


def test_no_job_is_lost_to_a_kill_of_any_kind(tmp_path):
    counts = chaos.run(tmp_path, jobs=30, kills=5, lease_seconds=3)
    assert (
        counts.items() >= {"accepted": 30, "lost": 0, "finished_twice": 0, "different": 0}.items()
    )
