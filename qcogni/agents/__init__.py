"""Q-Cogni and the learners it is compared with."""
