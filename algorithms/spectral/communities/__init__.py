"""Groups as many as the contacts show: repeated splits by eigenvectors, then local moves."""
