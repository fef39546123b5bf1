"""Who may do what in a project, and invitations to it."""
