//! Path arithmetic, and the rewriting of the owner's paths in text.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

/// The real path, for as much of `path` as exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    path.ancestors()
        .find_map(|known| {
            Some(normalize(&known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)))
        })
        .unwrap_or_else(|| path.to_owned())
}

/// Like [`resolve`], but a link in the last place is not followed.
pub(crate) fn resolve_parent(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => resolve(path),
    }
}

/// Folds `.` and `..` without looking at the disk.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(folded.pop()),
            Component::CurDir => {}
            _ => folded.push(part),
        }
    }
    folded
}

/// The way from `folder` to `target`, both absolute.
pub(crate) fn relative(folder: &Path, target: &Path) -> PathBuf {
    let common = folder.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(common).map(|_| "..".as_ref());
    let way: PathBuf = up.chain(target.iter().skip(common)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// The absolute `path`, repeated under `mirror`.
pub(crate) fn under(mirror: &Path, path: &Path) -> PathBuf {
    mirror.join(path.strip_prefix("/").unwrap_or(path))
}

/// The folders that a copy stands in for: how each is spelled, and its place in the mirror.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moves(Vec<(PathBuf, PathBuf)>);

impl Moves {
    pub fn add(&mut self, spelling: &Path, place: &Path) {
        self.0.push((spelling.to_owned(), place.to_owned()));
    }

    pub fn place_of(&self, path: &Path) -> Option<PathBuf> {
        self.0
            .iter()
            .find_map(|(from, to)| Some(normalize(&to.join(path.strip_prefix(from).ok()?))))
    }

    /// `text` with every mention of a moved folder pointed into `mirror`; `None` if it has none.
    pub fn rewrite(&self, text: &[u8], mirror: &Path) -> Option<Vec<u8>> {
        let in_name =
            |byte: &u8| byte.is_ascii_alphanumeric() || *byte > 127 || b"._-+@~".contains(byte);
        let mut rewritten = Vec::new();
        let mut copied = 0;
        for at in (0..text.len()).filter(|&at| text[at] == b'/') {
            let (before, rest) = text.split_at(at);
            let mid_path = before.last().is_some_and(|byte| in_name(byte) || *byte == b'/');
            if at < copied || (mid_path && !before.ends_with(b"://")) {
                continue;
            }
            let mention = self.0.iter().find(|(from, _)| {
                rest.strip_prefix(from.as_os_str().as_bytes())
                    .is_some_and(|after| !after.first().is_some_and(in_name))
            });
            if let Some((from, to)) = mention {
                rewritten.extend(&text[copied..at]);
                rewritten.extend(under(mirror, to).as_os_str().as_bytes());
                copied = at + from.as_os_str().len();
            }
        }
        (copied > 0).then(|| [&rewritten, &text[copied..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_mentions_of_a_moved_folder_are_rewritten() {
        let mut moves = Moves::default();
        moves.add(Path::new("/app"), Path::new("/app"));
        let rewrite = |text: &str| {
            let rewritten = moves.rewrite(text.as_bytes(), Path::new("/m"))?;
            String::from_utf8(rewritten).ok()
        };
        assert_eq!(
            rewrite("#!/app/bin:/app '/app' file:///app/x").as_deref(),
            Some("#!/m/app/bin:/m/app '/m/app' file:///m/app/x")
        );
        assert_eq!(rewrite("/app2:/app-old:/srv/app:/m/app:./app:http://app/x"), None);
    }
}
