# shellcheck shell=bash
# shellcheck disable=SC2154
# Dask's SLURMCluster, unchanged. Debian does not have it, so it comes from conda-forge, once.
python=${XDG_CACHE_HOME:-$HOME/.cache}/blomers/dask/bin/python
if [[ ! -x $python ]] || ! "$python" -c 'import importlib.util as u; assert u.find_spec("dask_jobqueue")'; then
  command -v micromamba >/dev/null || { echo "This check needs micromamba, to install dask-jobqueue." >&2 && exit 77; }
  micromamba create --quiet --yes --no-pyc --prefix "${python%/bin/python}" --override-channels --channel conda-forge 'dask-jobqueue=0.9'
fi
start_pool 2 n1 n2
cd home || exit
cat >client.py <<'END'
import os

from dask.distributed import Client
from dask_jobqueue import SLURMCluster

with SLURMCluster(cores=1, memory="1GB", walltime="00:10:00", nanny=False, log_directory="logs",
                  scheduler_options={"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"},
                  worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"]) as cluster, Client(cluster) as client:
    cluster.scale(jobs=2)
    client.wait_for_workers(2, timeout=200)
    print(sum(client.gather(client.map(lambda n: n * n, range(10)))), *sorted(client.run(os.getenv, "SLURM_JOB_ID").values()))
END
expect '285 1 2' "$python" client.py
await "the workers to end with the cluster" prints '' squeue --noheader
expect 'logs/dask-worker-1.err logs/dask-worker-2.err' echo logs/*.err
