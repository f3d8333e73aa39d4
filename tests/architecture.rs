//! Imports point down the table of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().is_some_and(|extension| extension == "rs").then_some(path).into_iter().collect()
        }
    }
}

/// The modules that a file names after `crate::`, outside its tests and its comments.
fn imports(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    let names =
        paths.flat_map(|path| path.strip_prefix('{').map_or(vec![path], |list| list.split(", ").collect()));
    names.map(|name| name.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()).collect()
}

#[test]
fn no_module_imports_from_a_row_above_its_own() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| In `src/`")).skip(2);
    let rows: Vec<_> = table.map_while(|line| line.split('|').nth(1)).collect();
    let row_of = |module: &str| {
        let row = rows.iter().position(|row| row.contains(&format!("`{module}`")));
        row.unwrap_or_else(|| panic!("`{module}` is not in the table"))
    };
    let source = root.join("src");
    for file in sources(source.clone()).iter().filter(|file| !file.ends_with("tests.rs")) {
        let top = Path::new(file.strip_prefix(&source).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        for import in imports(file).iter().filter(|_| !["lib", "main"].contains(&module)) {
            assert!(row_of(import) >= row_of(module), "{} imports `{import}`", file.display());
        }
    }
}
