"""NATS: the pipeline's queues, and each centre's account. It holds nothing that the store lacks."""
