//! Finds the source file that a JavaScript or TypeScript specifier means, built or not.

use std::sync::OnceLock;

use serde_json::Value;

use super::Imported;
use super::ignored::Ignored;
use super::lookup::{Listing, aliased};
use super::manifests::{Manifests, best_match, split_package, strings};
use crate::Files;
use crate::path::{ancestors, join, parent};

const EXTENSIONS: [&str; 11] =
    ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte", "json"];
const OUTPUT_FOLDERS: [&str; 11] =
    ["dist", "build", "lib", "out", "esm", "cjs", "es", "commonjs", "types", "module", "node"];
const ASSETS: [&str; 31] = [
    "css", "scss", "sass", "less", "styl", "svg", "png", "jpg", "jpeg", "gif", "webp", "avif",
    "ico", "woff", "woff2", "ttf", "mp3", "mp4", "wav", "json", "yaml", "yml", "toml", "txt", "md",
    "mdx", "html", "graphql", "sql", "wasm", "node",
];

pub struct Resolver<'s> {
    files: &'s Files,
    listing: Listing<'s>,
    ignored: Ignored<'s>,
    aliases: Vec<(String, String)>,
    manifests: OnceLock<Manifests<'s>>,
}

impl<'s> Resolver<'s> {
    pub fn new(files: &'s Files, aliases: &[(String, String)]) -> Self {
        let listing = Listing::new(files, |_| true);
        let ignored = Ignored::new(files);
        Self { files, listing, ignored, aliases: aliases.to_vec(), manifests: OnceLock::new() }
    }

    pub fn manifests(&self) -> &Manifests<'s> {
        self.manifests.get_or_init(|| Manifests::new(self.files))
    }

    pub fn entry_points(&self) -> Vec<&'s str> {
        let mut found = Vec::new();
        for (folder, package) in self.manifests().all_packages() {
            let fields = ["exports", "main", "module", "browser", "bin"];
            let places = fields.iter().flat_map(|it| strings(&package[it]));
            let places = places.map(|it| join(folder, it));
            found.extend(places.filter_map(|it| self.unbuilt(&it).or_else(|| self.source(&it))));
        }
        found
    }

    pub fn resolve(&self, from: &str, specifier: &str) -> Imported<'s> {
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        let is_asset = specifier.rsplit_once('.').is_some_and(|(_, end)| ASSETS.contains(&end));
        match self.find(from, specifier) {
            Imported::Missing if is_asset => Imported::Foreign,
            target => target,
        }
    }

    fn find(&self, from: &str, specifier: &str) -> Imported<'s> {
        if let Some(path) = aliased(&self.aliases, specifier, '/') {
            return self.first(&[path]);
        }
        if matches!(specifier.split(['/', '\\']).next(), Some("." | "..")) {
            let path = join(parent(from), specifier);
            let is_folder = specifier.ends_with(['/', '.']);
            let index = self.index(&path).filter(|_| is_folder);
            return index.map_or_else(|| self.first(&[path]), Imported::File);
        }
        let (name, inside) = split_package(specifier);
        let dependency = self.manifests().dependency(name, from);
        let mut is_promised = false;
        for (home, config) in self.manifests().configs(from) {
            let (pattern, mut places) = config.mapped(home, specifier).unwrap_or(("*", Vec::new()));
            is_promised |= pattern != "*" && !places.iter().any(|it| it.contains("node_modules"));
            places.extend(config.base_url.iter().map(|base| join(base, specifier)));
            if let Some(file) = places.iter().find_map(|place| self.source(place)) {
                return Imported::File(file);
            }
            if pattern != "*" && places.iter().any(|place| self.is_ignored(place)) {
                return Imported::Foreign;
            }
        }
        let linked = dependency.and_then(|(folder, version)| {
            Some(join(folder, version.strip_prefix("file:").or(version.strip_prefix("link:"))?))
        });
        if let Some(folder) = self.manifests().named(name, from).or(linked.as_deref())
            && self.manifests().package(folder).is_some()
        {
            let main = self.manifests().package(folder).and_then(|it| it["main"].as_str());
            // A package that a tool writes, such as a database's client, has no source to find.
            let is_written = self.listing.folder(&join(folder, "src")).is_none()
                && main.is_some_and(|main| self.is_ignored(&join(folder, main)));
            let absent = if is_written { Imported::Foreign } else { Imported::Missing };
            return self.in_package(folder, inside).map_or(absent, Imported::File);
        }
        match dependency {
            Some((_, version)) if version.starts_with("workspace:") => Imported::Missing,
            Some(_) => Imported::Foreign,
            None => self.undeclared(from, specifier, is_promised),
        }
    }

    /// What no dependency explains: `#imports`, the usual aliases of bundlers, or a package.
    fn undeclared(&self, from: &str, specifier: &str, is_promised: bool) -> Imported<'s> {
        let (home, package) = self.manifests().packages(from).next().unwrap_or(("", &Value::Null));
        if let Some((_, targets)) =
            package["imports"].as_object().and_then(|it| best_match(it, specifier))
        {
            return match targets.iter().any(|target| target.starts_with('.')) {
                true => self.first(&Vec::from_iter(targets.iter().map(|it| join(home, it)))),
                false => Imported::Foreign,
            };
        }
        let Some((first, rest)) = specifier.split_once('/') else {
            let is_own = is_promised || specifier.starts_with('#');
            return if is_own { Imported::Missing } else { Imported::Foreign };
        };
        let is_alias = first.is_empty() || first == "@" || first.starts_with(['~', '#']);
        if first.is_empty() && rest.ends_with(".js") {
            // An address that a browser loads.
            Imported::Foreign
        } else if first == "$lib" {
            self.first(&[join(home, &format!("src/lib/{rest}"))])
        } else if is_promised || is_alias || first == "src" {
            Imported::Missing
        } else {
            Imported::Foreign
        }
    }

    /// Generated code that the project ignores, and a file of types alone, count as foreign.
    fn first(&self, places: &[String]) -> Imported<'s> {
        let is_there = |place: &String| {
            let stem = place.strip_suffix(".js").unwrap_or(place);
            let ends = ["", ".js", ".ts", ".d.ts", "/index.js", "/index.ts", "/index.d.ts"];
            let is_file = |end: &&str| self.files.root().join(format!("{stem}{end}")).is_file();
            !place.starts_with("..") && ends.iter().any(is_file)
        };
        match places.iter().find_map(|place| self.source(place)) {
            Some(file) => Imported::File(file),
            None if places.iter().any(|it| is_there(it) || self.is_ignored(it)) => {
                Imported::Foreign
            }
            None => Imported::Missing,
        }
    }

    fn is_ignored(&self, place: &str) -> bool {
        // Where all JavaScript is the compiler's, a missing module's source would be listed.
        let is_compiled = self.ignored.covers("any.js");
        let stem = place.strip_suffix(".js").unwrap_or(place);
        let ends = ["", ".ts", "/index.ts", ".js", "/index.js"];
        let mut ends = ends.iter().filter(|end| !(is_compiled && end.ends_with(".js")));
        ends.any(|end| self.ignored.covers(&format!("{stem}{end}")))
    }

    pub fn in_package(&self, folder: &str, inside: &str) -> Option<&'s str> {
        let package = self.manifests().package(folder)?;
        let key = if inside.is_empty() { ".".into() } else { format!("./{inside}") };
        let exports = &package["exports"];
        let mut targets = match exports
            .as_object()
            .filter(|it| it.keys().any(|key| key.starts_with('.')))
        {
            Some(map) => best_match(map, &key).map(|found| found.1).unwrap_or_default(),
            None if inside.is_empty() => strings(exports).into_iter().map(String::from).collect(),
            None => Vec::new(),
        };
        if inside.is_empty() {
            let fields = ["source", "module", "main", "types"].iter();
            targets.extend(fields.filter_map(|field| package[field].as_str()).map(String::from));
        }
        targets.extend([inside.into(), format!("src/{inside}")]);
        targets.iter().map(|target| join(folder, target)).find_map(|place| {
            let file = self.file(&place).filter(|_| place != folder);
            self.unbuilt(&place).or(file).or_else(|| self.index(&place))
        })
    }

    fn source(&self, place: &str) -> Option<&'s str> {
        let package = || self.in_package(place, "");
        self.file(place)
            .or_else(package)
            .or_else(|| self.index(place))
            .or_else(|| self.unbuilt(place))
    }

    fn file(&self, place: &str) -> Option<&'s str> {
        let with = |stem: &str| {
            EXTENSIONS.iter().find_map(|end| self.listing.file(&format!("{stem}.{end}")))
        };
        let (stem, typed) = match place.rsplit_once('.') {
            Some((stem, "js" | "jsx")) => (stem, "ts"),
            Some((stem, "mjs")) => (stem, "mts"),
            Some((stem, "cjs")) => (stem, "cts"),
            Some((stem, "ts" | "mts" | "cts")) if stem.ends_with(".d") => {
                return with(&stem[..stem.len() - 2]);
            }
            _ => return self.listing.file(place).or_else(|| with(place)),
        };
        let typed = self.listing.file(&format!("{stem}.{typed}"));
        typed
            .or(self.listing.file(place))
            .or_else(|| with(stem).filter(|it| !it.ends_with(".json")))
    }

    fn index(&self, folder: &str) -> Option<&'s str> {
        self.file(&join(folder, "index"))
    }

    /// The source from which a build would make `place`.
    fn unbuilt(&self, place: &str) -> Option<&'s str> {
        let find = |path: String| self.file(&path).or_else(|| self.index(&path));
        let configured = self.manifests().configs(place).find_map(|(home, config)| {
            let rest = place.strip_prefix(config.out_dir.as_ref()?)?.strip_prefix('/')?;
            let roots = config.root_dir.clone().into_iter().chain([join(home, "src"), home.into()]);
            roots.map(|root| join(&root, rest)).find_map(find)
        });
        configured.or_else(|| {
            let home =
                ancestors(place).find(|folder| self.manifests().package(folder).is_some())?;
            let mut rest = place[home.len()..].trim_start_matches('/');
            while let Some((first, after)) = rest.split_once('/') {
                rest = Some(after).filter(|_| OUTPUT_FOLDERS.contains(&first))?;
                let roots = ["src", "source"].into_iter().chain((first != "lib").then_some(""));
                if let Some(file) = roots.map(|root| join(&join(home, root), rest)).find_map(find) {
                    return Some(file);
                }
            }
            None
        })
    }
}
