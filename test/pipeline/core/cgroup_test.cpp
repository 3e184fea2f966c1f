#include "pipeline/core/cgroup.h"

#include "test/support/workspace.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(cgroup_test, Workspace)

BOOST_AUTO_TEST_CASE(a_cpu_quota_is_rounded_up_and_the_tightest_ancestor_counts) {
  run("mkdir -p root/ci/job; echo 'max 100000' >root/ci/job/cpu.max; echo '250000 100000' "
      ">root/ci/cpu.max; echo 0::/ci/job >member");
  BOOST_TEST(pipeline::Cgroup("member", "root").cpu_limit() == 3U);
  BOOST_TEST(pipeline::Cgroup("member", "root").memory_limit() == std::numeric_limits<u64>::max());
}

BOOST_AUTO_TEST_CASE(version_1_has_a_tree_for_each_controller) {
  run("mkdir -p root/{cpu,memory}/job; echo -1 >root/cpu/cpu.cfs_quota_us; echo 200000 "
      ">root/cpu/job/cpu.cfs_quota_us; "
      "echo 100000 | tee root/cpu/{,job/}cpu.cfs_period_us; echo 5000 "
      ">root/memory/job/memory.limit_in_bytes; "
      "printf '3:cpuset:/other\\n2:cpu,cpuacct:/job\\n1:memory:/job\\n' >member");
  BOOST_TEST(pipeline::Cgroup("member", "root").cpu_limit() == 2U);
  BOOST_TEST(pipeline::Cgroup("member", "root").memory_limit() == 5000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
