"""The backward recursion with matrix weights, for least squares and robust least squares. See docs/spectral.md."""
