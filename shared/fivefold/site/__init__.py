"""What an owner can make their own: the site's name, look, links and languages."""
