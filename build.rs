//! The bundled effects and modules are compiled in, so a new one must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=library");
}
