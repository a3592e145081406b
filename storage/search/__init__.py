"""What DB does for one search: it schedules the steps, and projects, counts and descends for them."""
