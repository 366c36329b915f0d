"""The audit trail: who changed which result, and the way back."""
