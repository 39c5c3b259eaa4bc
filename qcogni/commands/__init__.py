"""The commands of `qcogni.cli`. Each module has ``add_arguments(parser)`` and ``run(args) -> Output``."""
