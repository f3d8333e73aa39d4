# Sourced in web/. Installs the npm packages, and puts on the PATH a Rust that has the browser's target.

[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund

export CARGO_TARGET_DIR=$PWD/target

has_wasm_target() {
  [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]
}

toolchain=${WASM_TOOLCHAIN:-$CARGO_TARGET_DIR/toolchain}
if ! has_wasm_target && { [ -x "$toolchain/bin/cargo" ] || ! rustup target add wasm32-unknown-unknown; }; then
  export PATH=$toolchain/bin:$PATH
  # `.ci/other-systems` may have made this toolchain, with other targets.
  if [ ! -x "$toolchain/bin/cargo" ] || ! has_wasm_target; then
    verb=$([ -d "$toolchain/conda-meta" ] && echo install || echo create)
    micromamba "$verb" -qy -p "$toolchain" -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    hash -r
  fi
fi
