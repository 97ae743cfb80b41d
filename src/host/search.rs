//! Finds libamdhip64 without loading anything.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Root, entries, file_name, python, read_start};
use crate::{Error, Version};

pub(crate) const HIP: &str = "libamdhip64";
pub(crate) const HSA: &str = "libhsa-runtime64";

pub(crate) const LOADER_PATH: &str = "the loader's path";
pub(crate) const LOADER_CACHE: &str = "/etc/ld.so.cache";
pub(crate) const SYSTEM_FOLDERS: [&str; 3] =
    ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"];
/// Bounds on the walk through an application's folder, so that naming `/` does not take minutes.
const DEEPEST: usize = 8;
const MOST_FOLDERS: usize = 50_000;

/// A libamdhip64, and how it was found.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) hip: PathBuf,
    /// The option, variable or place that led to it.
    pub(crate) found_through: &'static str,
    /// Whether programs find it unaided. Otherwise their launcher adds its folder to the path.
    pub(crate) on_loader_path: bool,
}

impl Location {
    /// The library of this name in the same folder.
    pub(crate) fn sibling(&self, library: &str) -> Option<PathBuf> {
        library_in(self.folder(), library)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.hip.parent().unwrap_or(&self.hip)
    }
}

/// The first in the documented order. A broken copy is not passed over: programs would load it too.
pub(crate) fn anywhere() -> Result<Location, Error> {
    let mut search = Search::default();
    let prefix = |search: &mut Search, variable: &'static str| {
        let prefix = env::var_os(variable).filter(|value| !value.is_empty())?;
        Some(location(
            search.prefix(Path::new(&prefix))?,
            variable,
            false,
        ))
    };
    prefix(&mut search, "ROCM_PATH")
        .or_else(|| Some(location(search.loader_path()?, LOADER_PATH, true)))
        .or_else(|| {
            Some(location(
                search.opt_rocm(Path::new("/opt"))?,
                "/opt/rocm*",
                false,
            ))
        })
        .or_else(|| prefix(&mut search, "VIRTUAL_ENV"))
        .or_else(|| prefix(&mut search, "CONDA_PREFIX"))
        .ok_or(Error::LibraryNotFound {
            library: HIP,
            searched: search.places,
        })
}

/// Every copy in the places that [`anywhere`] looks, in its order, and how each is found. A prefix
/// that records its version counts even without the library, and comes last.
pub(crate) fn everywhere(root: &Root) -> Vec<(PathBuf, &'static str)> {
    let in_prefix = |prefix: &Path| {
        let prefix = root.locate(prefix);
        Search::default()
            .prefix(&prefix)
            .or_else(|| root.has(prefix.join(".info/version")).then_some(prefix))
    };
    let named = |variable: &'static str| {
        Some((
            in_prefix(Path::new(
                &env::var_os(variable).filter(|value| !value.is_empty())?,
            ))?,
            variable,
        ))
    };
    let in_folder = |folder: &Path| library_in(&root.locate(folder), HIP);
    let cached = cached_libraries(&root.locate(LOADER_CACHE))
        .into_iter()
        .filter(|path| is_named(path, HIP));
    let on_path = (library_path()
        .into_iter()
        .filter_map(|folder| in_folder(&folder)))
    .chain(newest(cached.map(|path| root.locate(path)), HIP))
    .chain(
        SYSTEM_FOLDERS
            .iter()
            .filter_map(|folder| in_folder(Path::new(folder))),
    );
    let in_opt = opt_prefixes(&root.locate("/opt"))
        .into_iter()
        .filter_map(|prefix| in_prefix(&prefix));
    let mut found: Vec<(PathBuf, &str)> = (named("ROCM_PATH").into_iter())
        .chain(on_path.map(|path| (path, LOADER_PATH)))
        .chain(in_opt.map(|path| (path, "/opt/rocm*")))
        .chain(
            ["VIRTUAL_ENV", "CONDA_PREFIX"]
                .into_iter()
                .filter_map(named),
        )
        .collect();
    found.sort_by_key(|(path, _)| path.is_dir());
    found
}

/// The loader takes an empty entry for the current folder. We load nothing from there unasked.
fn library_path() -> Vec<PathBuf> {
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::split_paths(&path)
        .filter(|folder| !folder.as_os_str().is_empty())
        .collect()
}

/// `/opt/rocm` is the chosen one. After it come the highest versions.
fn opt_prefixes(opt: &Path) -> Vec<PathBuf> {
    let mut prefixes = entries(opt);
    prefixes.retain(|prefix| file_name(prefix).starts_with("rocm"));
    prefixes.sort_by_key(|prefix| {
        (
            file_name(prefix) != "rocm",
            Reverse(numbers_in(file_name(prefix))),
        )
    });
    prefixes
}

/// The library at `path`, or the nearest one under it.
pub(crate) fn under(path: &Path) -> Result<Location, Error> {
    let mut search = Search::default();
    let found = if path.is_file() {
        Some(path.to_owned())
    } else {
        search.prefix(path).or_else(|| walk(path))
    };
    let found = found.ok_or(Error::LibraryNotFound {
        library: HIP,
        searched: search.places,
    })?;
    Ok(location(found, "--runtime", false))
}

fn location(hip: PathBuf, found_through: &'static str, on_loader_path: bool) -> Location {
    // Given a bare name, the loader would search for it instead.
    Location {
        hip: std::path::absolute(&hip).unwrap_or(hip),
        found_through,
        on_loader_path,
    }
}

#[derive(Default)]
struct Search {
    places: Vec<PathBuf>,
}

impl Search {
    fn note(&mut self, place: impl Into<PathBuf>) {
        let place = place.into();
        if !self.places.contains(&place) {
            self.places.push(place);
        }
    }

    fn folder(&mut self, folder: &Path) -> Option<PathBuf> {
        self.note(folder);
        library_in(folder, HIP)
    }

    /// A ROCm prefix, or a Python environment with a wheel that brings its own runtime.
    fn prefix(&mut self, prefix: &Path) -> Option<PathBuf> {
        self.note(prefix);
        let own = ["", "lib", "lib64", "hip/lib"]
            .into_iter()
            .find_map(|folder| library_in(&prefix.join(folder), HIP));
        own.or_else(|| python::site_packages(prefix).find_map(|folder| in_wheels(&folder)))
    }

    fn loader_path(&mut self) -> Option<PathBuf> {
        (library_path().iter().find_map(|folder| self.folder(folder)))
            .or_else(|| self.loader_cache(Path::new(LOADER_CACHE)))
            .or_else(|| {
                SYSTEM_FOLDERS
                    .iter()
                    .find_map(|folder| self.folder(Path::new(folder)))
            })
    }

    fn loader_cache(&mut self, cache: &Path) -> Option<PathBuf> {
        self.note(cache);
        newest(cached_libraries(cache), HIP)
    }

    fn opt_rocm(&mut self, opt: &Path) -> Option<PathBuf> {
        self.note(opt.join("rocm*"));
        opt_prefixes(opt)
            .iter()
            .find_map(|prefix| self.prefix(prefix))
    }
}

/// Every version of the loader's cache ends in a table of NUL-terminated paths, which is all we need.
pub(crate) fn cached_libraries(cache: &Path) -> Vec<PathBuf> {
    let bytes = read_start(cache, u64::MAX).unwrap_or_default();
    let paths = bytes
        .split(|&byte| byte == 0)
        .filter(|text| text.starts_with(b"/"));
    paths
        .map(|path| PathBuf::from(OsStr::from_bytes(path)))
        .collect()
}

/// Whether the file has one of the names that `library` goes by.
pub(crate) fn is_named(path: &Path, library: &str) -> bool {
    major_version(file_name(path), library).is_some()
}

fn in_wheels(site_packages: &Path) -> Option<PathBuf> {
    let mut packages = entries(site_packages);
    // Of several copies, PyTorch's is the one that people mean.
    packages.sort_by_key(|package| !matches!(file_name(package), "torch" | "_rocm_sdk_core"));
    packages
        .iter()
        .find_map(|package| match file_name(package).ends_with(".libs") {
            true => library_in(package, HIP),
            false => library_in(&package.join("lib"), HIP),
        })
}

/// Breadth first, so the nearest copy wins.
fn walk(root: &Path) -> Option<PathBuf> {
    let (mut queue, mut seen) = (VecDeque::from([(root.to_owned(), 0)]), HashSet::new());
    while let Some((folder, depth)) = queue.pop_front().filter(|_| seen.len() < MOST_FOLDERS) {
        if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let children = entries(&folder);
        if let Some(found) = newest(children.iter().cloned(), HIP) {
            return Some(found);
        }
        queue.extend(
            children
                .into_iter()
                .filter(|child| depth < DEEPEST && child.is_dir())
                .map(|child| (child, depth + 1)),
        );
    }
    None
}

fn library_in(folder: &Path, library: &str) -> Option<PathBuf> {
    newest(entries(folder), library)
}

/// The highest major version, and of its names the shortest, which is the one that programs link.
fn newest(paths: impl IntoIterator<Item = PathBuf>, library: &str) -> Option<PathBuf> {
    let versioned = paths
        .into_iter()
        .filter_map(|path| Some((major_version(file_name(&path), library)?, path)));
    let present = versioned.filter(|(_, path)| path.is_file());
    present
        .min_by_key(|(major, path)| (Reverse(*major), file_name(path).len()))
        .map(|(_, path)| path)
}

/// From a name such as `libx.so.6` or a wheel's `libx-00ca863d.so.7.14`. A bare `libx.so` gives 0.
fn major_version(name: &str, library: &str) -> Option<u64> {
    let (mangling, version) = name.strip_prefix(library)?.split_once(".so")?;
    let is_hash = |part: &str| part.len() >= 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_mangling = mangling.is_empty() || mangling.strip_prefix('-')?.split('-').all(is_hash);
    let is_version = version
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'.' | b'-'));
    (is_mangling && is_version).then(|| numbers_in(version).first().copied().unwrap_or(0))
}

/// The version in a name such as `libx.so.1.14.0`.
pub(crate) fn version_in_name(path: &Path) -> Option<Version> {
    match numbers_in(file_name(path).split_once(".so.")?.1)[..] {
        [major, minor, ..] => Some(Version {
            major: major.try_into().ok()?,
            minor: minor.try_into().ok()?,
        }),
        _ => None,
    }
}

fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;

    fn tree(files: &[&str]) -> TempDir {
        let root = TempDir::new().unwrap();
        for file in files {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        root
    }

    #[test]
    fn the_first_file_of_each_layout_is_the_one_found() {
        let layouts: &[&[&str]] = &[
            &[
                "lib/libamdhip64.so.6",
                "lib/libamdhip64.so",
                "lib/libamdhip64.so.6.3.42134-9a63ab0",
                "lib/libamdhip64.so.5",
            ],
            &["lib64/libamdhip64.so.7", "lib64/libamdhip64.so.7.debug"],
            &[
                "lib/python3.12/site-packages/torch/lib/libamdhip64.so",
                "lib/python3.12/site-packages/a.libs/libamdhip64.so.7",
            ],
            &["lib/python3.13/site-packages/_rocm_sdk_core/lib/libamdhip64.so.7"],
            &["lib/python3.12/site-packages/x.libs/libamdhip64-00ca863d.so.7.14.60850-0000000"],
            &[
                "lib/ollama/rocm/libamdhip64.so.6",
                "a/b/c/d/libamdhip64.so.7",
            ],
        ];
        for files in layouts {
            let root = tree(files);
            assert_eq!(under(root.path()).unwrap().hip, root.path().join(files[0]));
        }
    }

    #[test]
    fn lookalikes_dead_links_and_link_loops_are_not_a_runtime() {
        let root = tree(&[
            "lib/libamdhip64.a",
            "lib/libamdhip64.so.6-gdb.py",
            "lib/libamdhip64-static.so",
        ]);
        symlink("gone", root.path().join("lib/libamdhip64.so.7")).unwrap();
        symlink("..", root.path().join("lib/up")).unwrap();
        let Err(Error::LibraryNotFound { searched, .. }) = under(root.path()) else {
            panic!()
        };
        assert_eq!(searched, [root.path()]);
    }

    #[test]
    fn opt_rocm_comes_first_and_then_the_highest_version() {
        let root = tree(&[
            "rocm-7.9.0/lib/libamdhip64.so.7",
            "rocm-7.10.0/lib/libamdhip64.so.7",
        ]);
        let found = || Search::default().opt_rocm(root.path()).unwrap();
        assert!(found().starts_with(root.path().join("rocm-7.10.0")));
        symlink("rocm-7.9.0", root.path().join("rocm")).unwrap();
        assert!(found().starts_with(root.path().join("rocm")));
    }

    #[test]
    fn the_loaders_cache_gives_only_files_that_exist() {
        let root = tree(&["libamdhip64.so.6"]);
        let (cache, library) = (
            root.path().join("cache"),
            root.path().join("libamdhip64.so.6"),
        );
        fs::write(
            &cache,
            format!(
                "glibc-ld.so.cache1.1\0\0/gone/libamdhip64.so.7\0{}\0",
                library.display()
            ),
        )
        .unwrap();
        assert_eq!(Search::default().loader_cache(&cache), Some(library));
    }
}
