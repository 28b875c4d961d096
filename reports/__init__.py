"""What people read of a provision: statistics, reviews, changes, and the e-mails."""
