"""What a DRMAA client may rely on. It runs on our library and, as the reference, on Grid Engine's."""

import os
import threading
import time
import unittest
from pathlib import Path

import drmaa
from drmaa import JobControlAction as Action
from drmaa import JobState as State

PATIENCE = 60
AWAIT_GO = "until test -e go; do echo >>ticks; sleep 0.05; done"


def eventually(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > give_up:
            return False
        time.sleep(0.05)
    return True


class Session(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self._testMethodName).absolute()
        self.folder.mkdir()
        self.session = drmaa.Session()
        self.session.initialize()
        self.addCleanup(self.session.exit)

    def template(self, script, *arguments, **attributes):
        job = self.session.createJobTemplate()
        job.remoteCommand = "/bin/sh"
        job.args = ["-c", script, "sh", *arguments]
        job.workingDirectory = str(self.folder)
        job.outputPath = job.errorPath = ":/dev/null"
        job.nativeSpecification = os.environ.get("NATIVE", "")
        for name, value in attributes.items():
            setattr(job, name, value)
        return job

    def start(self, *arguments, **attributes):
        return self.session.runJob(self.template(*arguments, **attributes))

    def assert_becomes(self, job, state):
        self.assertTrue(eventually(lambda: self.session.jobStatus(job) == state), self.session.jobStatus(job))

    def test_a_job_gets_its_words_variables_and_files(self):
        (self.folder / "in").write_text("input\n")
        job = self.start(
            'cat; printf "%s\\n" "$1" "$COLOUR" "$PWD"; echo grumble >&2; exit 3', "a 'b' $c",
            jobEnvironment={"COLOUR": "dark red"}, inputPath=":in", outputPath=":$drmaa_wd_ph$/100%",
            errorPath=f":{self.folder}/err", jobName="words",
        )
        end = self.session.wait(job, PATIENCE)
        self.assertEqual((end.jobId, end.hasExited, end.exitStatus), (job, True, 3))
        self.assertEqual((end.hasSignal, end.wasAborted), (False, False))
        self.assertLessEqual(float(end.resourceUsage["submission_time"]), float(end.resourceUsage["end_time"]))
        self.assertEqual((self.folder / "100%").read_text(), f"input\na 'b' $c\ndark red\n{self.folder}\n")
        self.assertEqual((self.folder / "err").read_text(), "grumble\n")
        with self.assertRaises(drmaa.InvalidJobException):
            self.session.wait(job, 0)

    def test_bulk_jobs_have_an_index_and_each_ends_once(self):
        template = self.template("echo out; echo err >&2", outputPath=":part-$drmaa_incr_ph$", joinFiles=True)
        jobs = self.session.runBulkJobs(template, 1, 6, 2)
        ended = [self.session.wait(self.session.JOB_IDS_SESSION_ANY, PATIENCE).jobId for _ in jobs]
        self.assertCountEqual(ended, jobs)
        self.assertEqual({file.name: file.read_text() for file in self.folder.iterdir()},
                         {f"part-{index}": "out\nerr\n" for index in (1, 3, 5)})
        with self.assertRaises(drmaa.InvalidJobException):
            self.session.wait(self.session.JOB_IDS_SESSION_ANY, 0)

    def test_a_held_job_runs_once_it_is_released(self):
        template = self.template("true", jobSubmissionState=drmaa.JobSubmissionState.HOLD_STATE)
        first, second = self.session.runBulkJobs(template, 1, 2, 1)
        with self.assertRaises(drmaa.ExitTimeoutException):
            self.session.synchronize([first], 0)
        self.session.control(first, Action.RELEASE)
        self.session.synchronize([first], PATIENCE, False)
        self.assertEqual(self.session.jobStatus(first), State.DONE)
        self.assertEqual(self.session.jobStatus(second), State.USER_ON_HOLD)
        self.session.control(self.session.JOB_IDS_SESSION_ALL, Action.TERMINATE)
        self.assert_becomes(second, State.FAILED)
        if "blomers" in self.session.drmsInfo:  # Grid Engine's wait fails for a job that never ran
            end = self.session.wait(second, PATIENCE)
            self.assertEqual((end.wasAborted, end.hasExited), (True, False))
        self.assertEqual(self.session.wait(first, 0).exitStatus, 0)

    def test_a_running_job_is_suspended_resumed_and_terminated_while_a_thread_waits(self):
        job = self.start(AWAIT_GO)
        ticks = self.folder / "ticks"
        self.assertTrue(eventually(ticks.exists))
        self.assert_becomes(job, State.RUNNING)
        ends = []
        waiter = threading.Thread(target=lambda: ends.append(self.session.wait(job, PATIENCE)), daemon=True)
        waiter.start()

        def is_still():
            size = ticks.stat().st_size
            time.sleep(0.5)
            return ticks.stat().st_size == size

        self.session.control(job, Action.SUSPEND)
        self.assert_becomes(job, State.USER_SUSPENDED)
        self.assertTrue(eventually(is_still))
        self.session.control(job, Action.RESUME)
        self.assert_becomes(job, State.RUNNING)
        self.assertTrue(eventually(lambda: not is_still()))
        self.session.control(job, Action.TERMINATE)
        waiter.join()
        self.assertFalse(ends[0].hasExited)
        if "blomers" in self.session.drmsInfo:  # Grid Engine's wait may return before it knows the signal
            self.assertEqual((ends[0].hasSignal, ends[0].terminatedSignal), (True, "SIGTERM"))

    def test_a_job_waits_for_its_start_time(self):
        job = self.start("true", startTime="2090/01/31 18:00:00")
        self.session.wait(self.start("true"), PATIENCE)
        self.assertIn(self.session.jobStatus(job), (State.QUEUED_ACTIVE, State.SYSTEM_ON_HOLD))
        self.session.control(job, Action.TERMINATE)

    def test_a_job_outlives_its_session(self):
        job = self.start(AWAIT_GO + "; touch ended")
        self.session.exit()
        with self.assertRaises(drmaa.NoActiveSessionException):
            self.session.jobStatus(job)
        self.session.initialize()
        self.assert_becomes(job, State.RUNNING)
        (self.folder / "go").touch()
        self.assertTrue(eventually((self.folder / "ended").exists))

    def test_mistakes_have_the_standard_errors(self):
        self.assertEqual(tuple(self.session.version), (1, 0))
        with self.assertRaises(drmaa.AlreadyActiveSessionException):
            self.session.initialize()
        with self.assertRaises(drmaa.InvalidJobException):
            self.session.jobStatus("987654")
        with self.assertRaises(drmaa.InvalidAttributeValueException):
            self.template("true", jobSubmissionState="later")
        with self.assertRaises(drmaa.DeniedByDrmException):
            self.start("true", nativeSpecification="--no-such-option")
        with self.assertRaises(drmaa.DeniedByDrmException):
            self.session.runJob(self.session.createJobTemplate())


if __name__ == "__main__":
    unittest.main()
