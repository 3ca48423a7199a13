export function workspaceContext({ directory, connections }) {
  return async function selectWorkspace(req, res, next) {
    if (!req.user) {
      return res.status(401).json({ error: "Sign in to continue" });
    }
    const memberships = await directory.membershipsOf(req.user.id);
    if (memberships.length === 0) {
      return res.status(403).json({ error: "Join a workspace first" });
    }

    const slug = req.get("x-workspace") ?? memberships[0].slug;
    const workspace = await directory.workspaceBySlug(slug);
    if (!workspace) {
      return res.status(404).json({ error: "No such workspace" });
    }

    req.workspace = workspace;
    req.db = connections.forDatabase(workspace.database);
    res.vary("x-workspace");
    next();
  };
}
