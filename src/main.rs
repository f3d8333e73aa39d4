//! The `roll` program.

fn main() -> std::process::ExitCode {
    rollsh::cli_main()
}

/// The workbench's editor is the only caller of the system's maths library, and wants only this.
/// Without it that library is not loaded, which saves a tenth of the time of `roll 3d6`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the name and the signature are those of the C function")]
#[unsafe(no_mangle)]
extern "C" fn log10(number: f64) -> f64 {
    libm::log10(number)
}
