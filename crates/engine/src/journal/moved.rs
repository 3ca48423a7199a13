//! Carries what the tests found outside the tree over to a tree in another place.
//!
//! Nobody can see whether a program came to a path from the tree or from `/`. So a verdict holds only
//! if both ways lead to what was found before.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_host::ABSENT;

use super::format::Contents;

type Stamps = BTreeMap<String, Option<String>>;

pub(super) fn to(root: &Path, mut contents: Contents) -> Contents {
    let old = Path::new(&contents.header.root);
    if old != root {
        let home = std::env::home_dir().unwrap_or_default();
        for group in contents.groups.values_mut() {
            group.outside = expected(&group.outside, old, root, &home);
        }
    }
    contents
}

fn expected(stamps: &Stamps, old: &Path, new: &Path, home: &Path) -> Stamps {
    let mut expected = Stamps::new();
    for (name, stamp) in stamps {
        let mut expect = |path: &Path| {
            let path = path.to_string_lossy();
            let slash = if name.ends_with('/') { "/" } else { "" };
            let known = expected.entry(format!("{}{slash}", path.trim_end_matches('/')));
            known.or_insert(stamp.clone()).take_if(|it| Some(&*it) != stamp.as_ref());
        };
        let path = Path::new(name);
        let mut ways = old.ancestors().enumerate();
        let way =
            ways.find_map(|(ups, folder)| Some((ups, folder, path.strip_prefix(folder).ok()?)));
        let Some((ups, folder, rest)) = way else {
            expect(path);
            continue;
        };
        if ups > 0 {
            expect(path);
        }
        // What lies in the home or at the top is the system's or the user's, wherever the tree is.
        if ups == 0 || !(home.starts_with(folder) || folder.parent().is_none()) {
            expect(&new.ancestors().nth(ups).unwrap_or(Path::new("/")).join(rest));
        }
        // A search for settings or packages starts beside the tree, and goes up.
        if ups == 1 && stamp.as_deref() == Some(ABSENT) {
            for folder in new.ancestors().skip(1).filter(|it| !old.starts_with(it)) {
                expect(&folder.join(rest));
            }
        }
    }
    expected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_has_to_come_along_a_search_goes_up_anew_and_the_system_stays() {
        let stamps = |text: &str| {
            let pairs = text.split_whitespace().filter_map(|it| it.split_once('='));
            Stamps::from_iter(pairs.map(|(path, it)| (path.into(), Some(it.into()))))
        };
        let then =
            stamps("/a/p/.git/HEAD=1 /a/data/=2 /a/tox.ini=absent /usr/x=3 /home/u/.npmrc=4");
        let now = stamps(
            "/b/c/p/.git/HEAD=1 /a/data/=2 /b/c/data/=2 /usr/x=3 /home/u/.npmrc=4
            /a/tox.ini=absent /b/c/tox.ini=absent /b/tox.ini=absent",
        );
        assert_eq!(expected(&then, "/a/p".as_ref(), "/b/c/p".as_ref(), "/home/u".as_ref()), now);
    }

    fn moved(stamps: &[(&str, &str)], old: &str, new: &str) -> Vec<String> {
        let stamps =
            Stamps::from_iter(stamps.iter().map(|&(path, it)| (path.into(), Some(it.into()))));
        let now = expected(&stamps, old.as_ref(), new.as_ref(), "/home/u".as_ref());
        now.into_iter().map(|(path, it)| format!("{path}={}", it.unwrap_or("?".into()))).collect()
    }

    #[test]
    fn what_lies_in_the_home_or_is_no_path_stays_though_the_tree_was_there() {
        assert_eq!(moved(&[("/home/u/.npmrc", "1")], "/home/u/p", "/b/p"), ["/home/u/.npmrc=1"]);
        assert_eq!(moved(&[("/home/u/.git/x", "1")], "/home/u", "/b"), ["/b/.git/x=1"]);
        assert_eq!(moved(&[("localhost:80", "1")], "/a/p", "/b/p"), ["localhost:80=1"]);
    }

    #[test]
    fn a_way_up_ends_at_the_top_and_a_search_where_the_old_one_went() {
        assert_eq!(moved(&[("/a/x", "1")], "/a/b/c/p", "/q"), ["/a/x=1", "/x=1"]);
        assert_eq!(moved(&[("/a/x", ABSENT)], "/a/b/p", "/c/d/p"), ["/a/x=absent", "/c/x=absent"]);
        let beside = moved(&[("/a/b/x", ABSENT)], "/a/b/p", "/a/c/p");
        assert_eq!(beside, ["/a/b/x=absent", "/a/c/x=absent"]);
    }

    #[test]
    fn a_path_that_would_have_to_hold_two_things_can_be_relied_on_for_neither() {
        for (other, expected) in [("1", "/b/x=1"), ("2", "/b/x=?")] {
            assert_eq!(
                moved(&[("/a/x", "1"), ("/b/x", other)], "/a/p", "/b/p"),
                ["/a/x=1", expected]
            );
        }
    }

    #[test]
    fn only_the_journal_of_another_place_is_carried_over() {
        for (root, paths) in [("/a/p", &["/a/x"][..]), ("/b/p", &["/a/x", "/b/x"])] {
            let mut contents = Contents::default();
            contents.header.root = "/a/p".into();
            contents.groups.entry(String::new()).or_default().outside =
                [("/a/x".into(), None)].into();
            assert!(to(root.as_ref(), contents).groups[""].outside.keys().eq(paths));
        }
    }
}
