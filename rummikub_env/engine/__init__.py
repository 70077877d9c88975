"""Arrays in and out: the kernel's entry points, with their arguments checked."""
