"""What the wide benchmark times, and on which inputs."""
