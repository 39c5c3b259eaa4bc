"""Travel times learnt from real trips, and driving in them."""
