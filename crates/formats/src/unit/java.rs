//! An assignment whose tests are for JUnit.

use judge_model::{Assignment, Error, Framework, Result, text};

use super::folder::Folder;
use super::{Found, junit};

pub(super) fn find(folder: &Folder) -> Result<Found> {
    let code = text::decode(&folder.files[0].contents);
    if !folder.is_single || !code.contains("org.junit.jupiter") {
        let cause = "not a file of JUnit 5 tests: it does not import org.junit.jupiter";
        return Err(Error::at(&folder.path, cause));
    }
    let tests = junit::list(&code).map_err(|cause| Error::at(&folder.path, cause))?;
    Ok(Found {
        assignment: Assignment::new(
            Framework::Junit,
            folder.files.clone(),
            folder.test_files.clone(),
        ),
        tests,
        solution: Vec::new(),
        starter: Vec::new(),
        warnings: Vec::new(),
        notes: Vec::new(),
    })
}
