# The deployments. `pocketmt up` registers them, and so does `prefect deploy --all` on any server
# that has a process work pool called pocketmt. See docs/how-to/operate.md.
name: pocketmt

# Workers have pocketmt installed, so there is no code to fetch.
pull: []

definitions:
  work_pool: &pool
    name: pocketmt
  # A run that falls due during the one before it waits for its turn.
  concurrency_limit: &one_at_a_time
    limit: 1
    collision_strategy: ENQUEUE

deployments:
  - name: nightly
    entrypoint: flows.data_quality.data_quality
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 1 * * *"
        timezone: UTC

  - name: weekly
    entrypoint: flows.retrain.retrain
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 2 * * 0"
        timezone: UTC

  - name: on-demand
    entrypoint: flows.ablation.ablation
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules: []
