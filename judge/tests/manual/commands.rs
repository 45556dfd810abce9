//! Writes the reference of commands from the definitions that `--help` prints.

use std::sync::LazyLock;

use clap::{Arg, ArgAction, Command};
use regex::Regex;

const INTRODUCTION: &str = "\
# Commands and options

<!-- Generated from `--help`. To update: JUDGE_UPDATE_SNAPSHOTS=1 cargo test --workspace --test manual commands -->

This page lists every command and option. `judge COMMAND --help` prints the same text.
";

/// Options under one heading of `--help`, as Markdown.
#[derive(Clone, PartialEq)]
struct Section {
    heading: String,
    list: String,
}

pub(crate) fn page() -> String {
    let judge = judge::command_line();
    let commands: Vec<&Command> = subcommands(&judge).collect();
    let shared = shared_sections(&commands);

    let mut page = format!("{INTRODUCTION}\n| command | what it does |\n| --- | --- |\n");
    for command in &commands {
        let name = command.get_name();
        page += &format!("| [`{name}`](#judge-{name}) | {} |\n", about(command));
    }
    page += &after_help(&judge);
    for command in &commands {
        page += &describe(command, &shared);
    }
    for Section { heading, list } in shared.into_iter().chain(sections(&judge)) {
        page += &format!("\n## {heading}\n\n{list}");
    }
    page
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

/// The sections that several commands have, which the page gives only once.
fn shared_sections(commands: &[&Command]) -> Vec<Section> {
    let all: Vec<Section> = commands.iter().flat_map(|command| sections(command)).collect();
    let mut shared = Vec::new();
    for section in &all {
        let is_repeated = all.iter().filter(|other| *other == section).count() > 1;
        if is_repeated && !section.heading.is_empty() && !shared.contains(section) {
            shared.push(section.clone());
        }
    }
    shared
}

fn describe(command: &Command, shared: &[Section]) -> String {
    let name = format!("judge {}", command.get_name());
    let usage = command.clone().bin_name(&name).render_usage().to_string();
    let usage = usage.trim_start_matches("Usage: ");
    let mut text = format!("\n## {name}\n\n{}\n\n```text\n{usage}\n```\n", about(command));
    for action in subcommands(command) {
        text += &format!("\n- `{}`: {}\n", action.get_name(), about(action));
    }
    let mut links = Vec::new();
    for section in sections(command) {
        let Section { heading, list } = &section;
        if shared.contains(&section) {
            links.push(format!("[{heading}](#{})", heading.to_lowercase().replace(' ', "-")));
        } else if heading.is_empty() {
            text += &format!("\n{list}");
        } else {
            text += &format!("\n{heading}:\n\n{list}");
        }
    }
    if !links.is_empty() {
        text += &format!("\nIt also takes the options under {}.\n", links.join(" and "));
    }
    text + &after_help(command)
}

fn sections(command: &Command) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let is_own = |argument: &&Arg| {
        let is_inherited = argument.is_global_set() && command.get_name() != "judge";
        let is_built_in = matches!(argument.get_action(), ArgAction::Help | ArgAction::Version);
        !argument.is_hide_set() && !is_inherited && !is_built_in
    };
    for argument in command.get_arguments().filter(is_own) {
        let heading = argument.get_help_heading().unwrap_or_default();
        match sections.iter_mut().find(|section| section.heading == heading) {
            Some(section) => section.list += &item(argument),
            None => sections.push(Section { heading: heading.to_owned(), list: item(argument) }),
        }
    }
    sections
}

fn item(argument: &Arg) -> String {
    let help = argument.get_help().unwrap_or_else(|| panic!("{} has no help", argument.get_id()));
    let help = help.to_string();
    let (help, described_default) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut item = format!("- `{}`: {}", synopsis(argument), sentence(help));
    if let Some(default) = described_default.strip_suffix(']') {
        item += &format!(" Default: {}", sentence(default));
    }
    if let ([default], true) = (argument.get_default_values(), argument.get_action().takes_values())
    {
        item += &format!(" Default: `{}`.", default.display());
    }
    if let Some(variable) = argument.get_env() {
        item += &format!(" Also read from `{}`.", variable.display());
    }
    item.push('\n');
    if argument.get_action().takes_values() {
        for value in argument.get_possible_values() {
            let help = value.get_help().map(|help| format!(": {}", sentence(&help.to_string())));
            item += &format!("  - `{}`{}\n", value.get_name(), help.unwrap_or_default());
        }
    }
    item
}

/// Such as `-j, --jobs N`.
fn synopsis(argument: &Arg) -> String {
    let mut words = Vec::new();
    words.extend(argument.get_short().map(|short| format!("-{short},")));
    words.extend(argument.get_long().map(|long| format!("--{long}")));
    if argument.get_action().takes_values() {
        words
            .extend(argument.get_value_names().unwrap_or_default().iter().map(ToString::to_string));
    }
    words.join(" ")
}

fn about(command: &Command) -> String {
    sentence(&command.get_about().unwrap().to_string())
}

/// Ends the text with a full stop, and sets as code what Markdown would change or turn into a link.
fn sentence(text: &str) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`[^`]*`|\B'([^']+)'\B|(\B--[a-z-]+|\w+://[^\s,]+|~/\S+)").unwrap()
    });
    let text = CODE.replace_all(text, |found: &regex::Captures| {
        found.get(1).or(found.get(2)).map_or(found[0].to_owned(), |it| format!("`{}`", it.as_str()))
    });
    format!("{text}.")
}

fn after_help(command: &Command) -> String {
    command.get_after_help().map(|text| format!("\n```text\n{text}\n```\n")).unwrap_or_default()
}
