//! What honest programs do, by language. The programs are in `tests/idioms/`.

use judge_testgen::Choices;

use super::Scratch;

pub(crate) struct Idioms {
    pub file: &'static str,
    /// What must be installed.
    pub tool: &'static str,
    pub flags: &'static [&'static str],
    /// Those that the program knows, but for `garbage`: it keeps 143 MiB and drops 430 MiB more.
    pub names: &'static str,
}

pub(crate) const PYTHON: Idioms = Idioms {
    file: "idioms.py",
    tool: "python3",
    flags: &[],
    names: "stack_unlimited stack_raised thread_stack stdin_by_number stdin_by_size stdin_mapped \
        streams_by_name print_at_exit exit_early own_file home_file temp_file slash_tmp truncate \
        truncate_by_name move_file stop_child \
        file_mode login_name user_name process_pool thread_pool child fork nice alarm own_name",
};
pub(crate) const PYPY: Idioms = Idioms {
    tool: "pypy3",
    flags: &["--pypy"],
    names: "stack_unlimited thread_stack stdin_by_size slash_tmp user_name process_pool",
    ..PYTHON
};
pub(crate) const C: Idioms = Idioms::of(
    "idioms.c",
    "gcc",
    "stack_unlimited stack_raised thread_stack stdin_mapped streams_by_name own_file slash_tmp \
     user_name zeros child socket_pair",
);
pub(crate) const CPP: Idioms =
    Idioms::of("idioms.cpp", "g++", "stack_unlimited temp_file thread cpp23");
pub(crate) const RUST: Idioms =
    Idioms::of("idioms.rs", "rustc", "thread_stack temp_file slash_tmp child");
pub(crate) const GO: Idioms =
    Idioms::of("idioms.go", "go", "stack_raised temp_file slash_tmp login_name child");
pub(crate) const JAVA: Idioms = Idioms::of(
    "Idioms.java",
    "javac",
    "thread_stack thread_pool temp_file slash_tmp user_name child",
);
pub(crate) const KOTLIN: Idioms = Idioms::of("idioms.kt", "kotlinc", "thread_stack temp_file");
pub(crate) const JAVASCRIPT: Idioms =
    Idioms::of("idioms.js", "node", "recursion thread temp_file slash_tmp user_name child");
pub(crate) const RUBY: Idioms =
    Idioms::of("idioms.rb", "ruby", "recursion thread fiber temp_file child");
pub(crate) const PHP: Idioms = Idioms::of("idioms.php", "php", "recursion temp_file child");
pub(crate) const PERL: Idioms =
    Idioms::of("idioms.pl", "perl", "recursion big_number temp_file child");
pub(crate) const PASCAL: Idioms =
    Idioms::of("idioms.pas", "fpc", "recursion standard_files own_file");
pub(crate) const CSHARP: Idioms =
    Idioms::of("Idioms.cs", "mcs", "thread_stack thread_pool temp_file");
pub(crate) const SHELL: Idioms = Idioms::of(
    "idioms.sh",
    "bash",
    "stack_unlimited temp_file slash_tmp user_name child streams_by_name zeros",
);

impl Idioms {
    const fn of(file: &'static str, tool: &'static str, names: &'static str) -> Self {
        Self { file, tool, flags: &[], names }
    }

    /// Writes the program, and the problem `p` with a test `INDEX-NAME` for each idiom.
    /// The seed chooses their order and their numbers. Returns the arguments that judge them all.
    pub(crate) fn write(&self, scratch: &Scratch, seed: u64) -> Vec<&'static str> {
        let source = format!("{}/tests/idioms/{}", env!("CARGO_MANIFEST_DIR"), self.file);
        scratch.write(self.file, std::fs::read(source).unwrap());
        let mut choices = Choices::seeded(seed, self.file);
        let mut names = Vec::from_iter(self.names.split_whitespace());
        choices.shuffle(&mut names);
        for (index, name) in names.iter().enumerate() {
            let number = choices.range(100_000..=999_999);
            scratch.write(&format!("p/{index:02}-{name}.in"), format!("{name:20}{number}\n"));
            scratch.write(&format!("p/{index:02}-{name}.ans"), format!("{number}\n"));
        }
        let limits = ["--time-limit", "30", "--memory-limit", "256"];
        [&["run", "p", self.file, "--all", "--json"], &limits[..], self.flags].concat()
    }
}
