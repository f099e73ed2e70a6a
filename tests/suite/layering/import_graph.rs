//! Which files use items that other files define.

use super::source_file::{ItemPath, SourceFile};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// No real chain of re-exports is this long; it ends a search through globs that include each
/// other.
const MOST_HOPS: usize = 8;

pub struct ImportGraph<'a> {
    /// For each file, the files that it uses, each with the name of one item that it uses there.
    edges: BTreeMap<&'a str, BTreeMap<&'a str, &'a str>>,
}

impl<'a> ImportGraph<'a> {
    /// From each file's path below `src/`, and its text.
    pub fn new<S: AsRef<str>>(sources: &'a [(S, S)]) -> Self {
        let mut modules = BTreeMap::new();
        for (path, text) in sources {
            let path = path.as_ref();
            let source = SourceFile::parse(text.as_ref());
            modules.insert(module_path(path), Module { path, source });
        }
        let tree = ModuleTree { modules };
        let mut edges = BTreeMap::new();
        for (location, module) in &tree.modules {
            edges.insert(module.path, tree.files_used_by(location));
        }
        Self { edges }
    }

    /// The shortest circle through each file that is in one, as "a.rs -(B)-> b.rs -(A)-> a.rs".
    pub fn circles(&self) -> Vec<String> {
        let mut circles = BTreeSet::new();
        for file in self.edges.keys() {
            if let Some(mut circle) = self.shortest_circle_through(file) {
                // So that a circle is the same from whichever file it was found.
                let first = (0..circle.len()).min_by_key(|&index| circle[index]);
                circle.rotate_left(first.unwrap());
                circles.insert(circle);
            }
        }
        circles.iter().map(|circle| self.describe(circle)).collect()
    }

    fn shortest_circle_through(&self, start: &'a str) -> Option<Vec<&'a str>> {
        let mut seen = BTreeSet::new();
        let mut routes = VecDeque::from([vec![start]]);
        while let Some(route) = routes.pop_front() {
            for &next in self.edges[route[route.len() - 1]].keys() {
                if next == start {
                    return Some(route);
                }
                let is_new = seen.insert(next);
                if is_new {
                    routes.push_back([&route[..], &[next]].concat());
                }
            }
        }
        None
    }

    fn describe(&self, circle: &[&str]) -> String {
        let mut text = circle[0].to_owned();
        for (index, &file) in circle.iter().enumerate() {
            let next = circle[(index + 1) % circle.len()];
            text += &format!(" -({})-> {next}", self.edges[file][next]);
        }
        text
    }
}

/// "a/b.rs" and "a/b/mod.rs" are both `a::b`.
fn module_path(file: &str) -> ItemPath<'_> {
    let mut path: ItemPath = file.trim_end_matches(".rs").split('/').collect();
    if path == ["lib"] || path.ends_with(&["mod"]) {
        path.pop();
    }
    path
}

struct Module<'a> {
    path: &'a str,
    source: SourceFile<'a>,
}

/// What a path leads to.
enum Target<'a> {
    Module(ItemPath<'a>),
    Item { file: &'a str, name: &'a str },
}

struct ModuleTree<'a> {
    modules: BTreeMap<ItemPath<'a>, Module<'a>>,
}

impl<'a> ModuleTree<'a> {
    fn files_used_by(&self, location: &[&'a str]) -> BTreeMap<&'a str, &'a str> {
        let module = &self.modules[location];
        let mut used = BTreeMap::new();
        for mention in &module.source.mentions {
            if let Some(Target::Item { file, name }) = self.resolve(location, mention, 0)
                && file != module.path
            {
                used.entry(file).or_insert(name);
            }
        }
        used
    }

    /// What `path` means in the module at `from`. `None` for local names and other crates.
    fn resolve(&self, from: &[&'a str], path: &[&'a str], hops: usize) -> Option<Target<'a>> {
        if hops > MOST_HOPS {
            return None;
        }
        let mut location = from.to_vec();
        for (index, &segment) in path.iter().enumerate() {
            match segment {
                "crate" => location.clear(),
                "self" => {}
                "super" => location.truncate(location.len().saturating_sub(1)),
                name => match self.look_up(&location, name, index + 1 < path.len(), hops)? {
                    Target::Module(inner) => location = inner,
                    // What follows an item is its method or its variant.
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(location))
    }

    /// A module and a function may share a name; before `::` it means the module.
    fn look_up(
        &self,
        location: &[&'a str],
        name: &'a str,
        is_prefix: bool,
        hops: usize,
    ) -> Option<Target<'a>> {
        let child = [location, &[name]].concat();
        let has_child = self.modules.contains_key(&child);
        if has_child && is_prefix {
            return Some(Target::Module(child));
        }
        if let Some(module) = self.modules.get(location)
            && let Some(target) = self.look_up_in_file(location, module, name, hops)
        {
            return Some(target);
        }
        has_child.then_some(Target::Module(child))
    }

    fn look_up_in_file(
        &self,
        location: &[&'a str],
        module: &Module<'a>,
        name: &'a str,
        hops: usize,
    ) -> Option<Target<'a>> {
        let source = &module.source;
        if source.definitions.contains(name) {
            let file = module.path;
            return Some(Target::Item { file, name });
        }
        if let Some(path) = source.imports.get(name) {
            return self.resolve(location, path, hops + 1);
        }
        let mut through_globs = source.globs.iter().map(|glob| [glob, &[name][..]].concat());
        through_globs.find_map(|path| self.resolve(location, &path, hops + 1))
    }
}
