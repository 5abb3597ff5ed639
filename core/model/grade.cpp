#include "core/model/grade.hpp"

#include <algorithm>

namespace gridlens {

double AnswerGrade::score() const {
  double total = 0;
  for (const CaseGrade& each : cases) total += each.score();
  return total;
}

bool AnswerGrade::passed() const { return std::ranges::all_of(cases, &CaseGrade::passed); }

const CaseGrade* AnswerGrade::firstFailure() const {
  const auto first =
      std::ranges::min_element(cases, {}, [](const CaseGrade& each) { return std::pair(each.passed, each.isHidden); });
  return first == cases.end() || first->passed ? nullptr : &*first;
}

double ClassGrades::points() const {
  double total = 0;
  for (const CaseGrade& each : answers.front().cases) total += each.points;
  return total;
}

std::vector<CommonMistake> ClassGrades::commonMistakes() const {
  std::vector<CommonMistake> common;
  for (const AnswerGrade& answer : answers) {
    const CaseGrade* failure = answer.firstFailure();
    if (failure == nullptr) continue;
    const Mistake& first = failure->mistakes.front();
    auto same = std::ranges::find_if(
        common, [&](const CommonMistake& each) { return each.kind == first.kind && each.buffer == first.buffer; });
    if (same == common.end()) same = common.insert(same, {first.kind, first.buffer, {}, first.message});
    same->students.push_back(answer.student);
  }
  std::ranges::stable_sort(common, std::greater(), [](const CommonMistake& each) { return each.students.size(); });
  return common;
}

}  // namespace gridlens
