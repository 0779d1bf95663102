def with_proposed_gaits(project, walk):
    return project
