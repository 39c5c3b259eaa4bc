"""Q-Cogni: causal reinforcement learning that people can see into."""
