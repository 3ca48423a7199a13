//! The languages that have operators, told apart by file name.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    JavaScript,
    TypeScript,
    Vue,
    Svelte,
    Python,
    Rust,
}

impl Language {
    /// By extension, in any letter case. Declaration files hold no code, so they have none.
    pub fn of(path: &str) -> Option<Language> {
        let path = path.to_ascii_lowercase();
        match path.rsplit_once('.')? {
            (_, "js" | "jsx" | "mjs" | "cjs") => Some(Self::JavaScript),
            (stem, "ts" | "mts" | "cts") if stem.ends_with(".d") => None,
            (_, "ts" | "tsx" | "mts" | "cts") => Some(Self::TypeScript),
            (_, "vue") => Some(Self::Vue),
            (_, "svelte") => Some(Self::Svelte),
            (_, "py") => Some(Self::Python),
            (_, "rs") => Some(Self::Rust),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Vue => "vue",
            Self::Svelte => "svelte",
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }
}
