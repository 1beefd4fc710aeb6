"""What every layer stands on: errors, limits, arrays, threads, the cluster and components."""
