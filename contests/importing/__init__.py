"""Files -> rows -> plain match records -> saved matches."""
