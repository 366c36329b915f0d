"""What every part needs: jobs, leases, the page cache and bulk writes."""
