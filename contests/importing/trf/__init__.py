"""FIDE's Tournament Report File: TRF16, with the header records that its 2026 edition adds."""
