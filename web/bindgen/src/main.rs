//! `bindgen WASM FOLDER` does what `wasm-bindgen --target web` does, and orders the module for compression.
//!
//! The tool's version must equal the library's. As part of this workspace, one lock file sets both.

mod order;

use std::error::Error;
use std::fs;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, folder] = arguments.as_slice() else {
        return Err("usage: bindgen WASM FOLDER".into());
    };
    Bindgen::new().input_path(wasm).web(true)?.typescript(true).generate(folder)?;
    let module = Path::new(folder).join("engine_bg.wasm");
    fs::write(&module, order::by_name(&fs::read(&module)?)?)?;
    Ok(())
}
