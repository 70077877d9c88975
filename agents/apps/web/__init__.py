"""`rummikub play --web`: a person's game in a browser. The page only draws what it is sent."""
