"""The neural method, after Kestemont, De Pauw, Van Nie and Daelemans (2016)."""
