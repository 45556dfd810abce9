//! Go's standard library, compiled once for each toolchain and shown to builds read-only.
//!
//! Since 1.20, Go compiles the library into its build cache, which submissions must not share. With
//! `-pkgdir` it takes a package from another folder, if the hash in the package's file shows the
//! same sources and flags. It compiles any other package as usual, in the build's own cache.

use std::sync::Once;
use std::time::Duration;

use judge_model::SourceFile;
use judge_model::code::TokenKind;

use super::prebuild::{Demand, Prebuild};
use super::recipe::Recipe;
use crate::engine::Engine;
use crate::run::{RunLimits, literal};
use judge_store::Stored;

/// The whole library takes several times as long as these, so it waits for a program that needs more.
const USUAL: &str = "bufio bytes cmp container/heap container/list container/ring encoding/binary \
    encoding/hex errors flag fmt hash/fnv hash/maphash index/suffixarray io io/ioutil iter log maps \
    math math/big math/bits math/cmplx math/rand math/rand/v2 os reflect regexp runtime/debug slices \
    sort strconv strings sync sync/atomic time unicode unicode/utf8";

const ENVIRONMENT: [&str; 2] = [
    // The first setting makes `-pkgdir` apply to the standard library. The index that the second
    // turns off would be written to each build's own cache, and never read.
    "GODEBUG=installgoroot=all,goindex=0",
    // With no folder for settings, Go does not start its telemetry process.
    "XDG_CONFIG_HOME=none",
];

const NO_LIBRARY: &str = "Go's standard library could not be compiled into the cache, so each Go \
    build is slow; clear the cache to try again";

/// Points the recipe at the library, which stays in the cache while the result lives.
pub(super) async fn attach(engine: &Engine, recipe: &mut Recipe) -> Option<Stored> {
    let usual = build(engine, recipe, USUAL, Demand::Certain).await?;
    let root = recipe.tool().parent()?.parent()?;
    let is_missing = |package: &String| {
        let is_standard = !package.contains('.') && root.join("src").join(package).is_dir();
        let archive = usual.path().join(format!("pkg/{package}.a"));
        is_standard && package != "unsafe" && !archive.exists()
    };
    let mut whole = None;
    if imports(recipe).iter().any(is_missing) && engine.store().is_shared() {
        whole = build(engine, recipe, "std", Demand::Doubtful).await;
    }
    let library = whole.unwrap_or(usual);
    let folder = library.path().join("pkg");
    recipe.add_flags(["-pkgdir".to_owned(), literal(folder.to_str()?)]);
    recipe.compile_env.extend(ENVIRONMENT.map(str::to_owned));
    recipe.show(folder);
    Some(library)
}

async fn build(engine: &Engine, recipe: &Recipe, packages: &str, demand: Demand) -> Option<Stored> {
    let script = SourceFile::new("build.sh", include_str!("build.sh"));
    let command = ["/bin/sh", "build.sh", "{tool}"].into_iter().chain(packages.split_whitespace());
    let mut library = recipe.with_same_tools(vec![script], command.map(str::to_owned).collect());
    let variables = &recipe.layout.language.as_ref()?.env;
    library.compile_env.extend(variables.iter().map(|(name, value)| format!("{name}={value}")));
    library.compile_env.extend(ENVIRONMENT.map(str::to_owned));
    let prebuild = Prebuild {
        kind: "go-libraries",
        label: "compiling Go's standard library, once for this toolchain",
        recipe: library,
        limits: RunLimits { tasks: 4096, ..RunLimits::new(Duration::from_secs(1200), 8192, 4096) },
        demand,
    };
    let built = prebuild.get(engine).await;
    if built.is_none() && demand == Demand::Certain {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| engine.warn(NO_LIBRARY));
    }
    let stored = built?.stored;
    stored.path().join("pkg").exists().then_some(stored)
}

/// The strings before each file's first declaration, which are the paths that it imports.
fn imports(recipe: &Recipe) -> Vec<String> {
    let Some(language) = &recipe.layout.language else { return Vec::new() };
    let mut paths = Vec::new();
    for file in recipe.layout.files.iter().filter(|file| language.owns(file)) {
        let code = String::from_utf8_lossy(&file.contents);
        for token in language.conventions().syntax.tokens(&code) {
            if matches!(token.text, "func" | "var" | "const" | "type") {
                break;
            }
            if token.kind == TokenKind::Literal {
                paths.push(token.text.trim_matches(['"', '`', '/']).to_owned());
            }
        }
    }
    paths
}
