"""What every service runs on: one gRPC server, one worker loop, one place for jobs, metrics and logs."""
