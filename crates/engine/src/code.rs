//! Reads the files in which a project could use a variable.

use std::fs;
use std::path::Path;

use incisor_model::source_text;

const PROSE: [&str; 6] = ["adoc", "log", "md", "mdx", "rst", "txt"];
const LARGEST_FILE: u64 = 1 << 20;

/// `None` for prose, and for what is too large to have been written by hand.
pub(crate) fn code_in(path: &Path) -> Option<String> {
    let is_code = !path.extension().is_some_and(|it| PROSE.iter().any(|prose| it == *prose))
        && fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() <= LARGEST_FILE);
    is_code.then(|| fs::read(path).ok())?.map(|bytes| source_text(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_may_be_as_large_as_the_limit_and_no_larger() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (size, is_read) in [(1_048_576, true), (1_048_577, false)] {
            file.as_file().set_len(size).unwrap();
            assert_eq!(code_in(file.path()).is_some(), is_read);
        }
        assert_eq!(code_in("/dev/null".as_ref()), None);
    }
}
