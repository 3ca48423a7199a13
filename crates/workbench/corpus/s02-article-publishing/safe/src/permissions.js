const ACTIONS = new Map([
  ["writer", ["draft"]],
  ["editor", ["draft", "publish", "retract"]],
]);

export async function can(db, user, action, sectionId) {
  if (!user) return false;
  const grant = await db("grants").where({ user_id: user.id, section_id: sectionId }).first();
  return ACTIONS.get(grant?.role)?.includes(action) ?? false;
}
