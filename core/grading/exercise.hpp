#pragma once

#include "core/grading/assignment.hpp"

namespace gridlens::grading {

/// Sets what an answer gives, from the `exercise` lines or else from the functions that are left to write. Throws an
/// Error where that is not clear, since an answer that gave a reference kernel could pass by breaking it.
void readExercise(Assignment& assignment);

}  // namespace gridlens::grading
