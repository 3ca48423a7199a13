//! `package-lock.json` and `npm-shrinkwrap.json`, versions 1 to 4, `bun.lock` and `deno.lock`.

use super::{Entry, is_folder, known_format, split_name};
use crate::located::{Flaw, Node};

const INSTALLED: &str = "node_modules/";

pub(super) fn read(text: &str) -> Result<Vec<Entry>, Flaw> {
    let top = Node::json(text)?;
    if let Some(version) = top.get("lockfileVersion") {
        known_format(version, 4)?;
    } else if top.get("dependencies").or(top.get("packages")).is_none() {
        return Err(Flaw::new(1, "it has no `lockfileVersion`"));
    }
    let mut entries = Vec::new();
    if top.map("packages")?.is_empty() {
        read_tree(&top, &mut entries)?;
    }
    let folders = top.map("packages")?;
    for (path, package) in folders {
        // Any other path is the project, or one of its workspaces.
        let Some((_, folder)) = path.rsplit_once(INSTALLED) else { continue };
        let is_own = package.text_of("link") == Some("true")
            || package.text_of("resolved").is_some_and(is_folder);
        if !is_own {
            let name = package.text_of("name").unwrap_or(folder);
            entries.push(Entry::of_npm(name, package.text_of("version"), package.line));
        }
    }
    Ok(entries)
}

fn read_tree(parent: &Node, entries: &mut Vec<Entry>) -> Result<(), Flaw> {
    for (name, package) in parent.map("dependencies")? {
        let version = package.text_of("version");
        match version.and_then(|it| split_name(it.strip_prefix("npm:")?)) {
            Some((real, version)) => entries.push(Entry::of_npm(real, Some(version), package.line)),
            None if version.is_some_and(is_folder) => {}
            None => entries.push(Entry::of_npm(name, version, package.line)),
        }
        read_tree(package, entries)?;
    }
    Ok(())
}

pub(super) fn read_bun(text: &str) -> Result<Vec<Entry>, Flaw> {
    let top = Node::json(text)?;
    top.get("lockfileVersion").ok_or_else(|| Flaw::new(1, "it has no `lockfileVersion`"))?;
    let mut entries = Vec::new();
    for (key, package) in top.map("packages")? {
        let spec = package.items().first().and_then(Node::text).and_then(split_name);
        let (name, version) =
            spec.ok_or_else(|| Flaw::new(package.line, format!("`{key}` has no version")))?;
        if !is_folder(version) {
            entries.push(Entry::of_npm(name, Some(version), package.line));
        }
    }
    Ok(entries)
}

pub(super) fn read_deno(text: &str) -> Result<Vec<Entry>, Flaw> {
    let top = Node::json(text)?;
    let format = top.get("version").map_or(Ok(1), |version| known_format(version, 5))?;
    let (npm, jsr) = match format {
        2 => (top.get("npm").and_then(|npm| npm.get("packages")), None),
        3 => ["npm", "jsr"].map(|key| top.get("packages")?.get(key)).into(),
        _ => (top.get("npm"), top.get("jsr")),
    };
    let mut entries = Vec::new();
    for (key, package) in npm.into_iter().flat_map(Node::entries) {
        // Its peers follow the version, after an underscore.
        let (name, version) = split_name(key).unzip();
        let version = version.and_then(|version| version.split('_').next());
        entries.push(Entry::of_npm(name.unwrap_or(key), version, package.line));
    }
    // OSV has no advisories for JSR.
    let others = jsr.into_iter().flat_map(Node::entries);
    entries.extend(others.map(|(key, it)| Entry::new(&format!("jsr:{key}"), None, it.line)));
    Ok(entries)
}
