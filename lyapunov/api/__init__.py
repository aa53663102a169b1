"""One module for each command. `lyapunov` exports their functions."""
