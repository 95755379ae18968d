"""Its former place."""

from headturn.pipeline.cameras.watch import Watch

__all__ = ["Watch"]
