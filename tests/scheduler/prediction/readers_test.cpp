#include <gmock/gmock.h>

#include "core/error.hpp"
#include "reports/forecast/csv.hpp"
#include "simulation/workloads/swf.hpp"

namespace blomers {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(SeriesFile, IsReadAsPeopleSaveIt) {
  for (const char* text : {
           "timestamp,value\n2027-01-15T08:00:00Z,1.5\n2027-01-15T08:05:00Z,2\n",
           "1800000000,1.5\n1800000300000,2",
           "Load of n1\n\nTime;Value;;\n1800000000;1,5;;\n;;;\n1800000300;2;;\n",
           "sep=;\n\"value\";\"timestamp\"\n\" 1,5 \";2027-01-15 09:00+01:00\n2%;2027-01-15 08:05:00 UTC\n",
           "# newest first\ntime\tcpu\n1800000300\t2\n1800000100\tNaN\n1800000000\t1.5\n",
           "h,time,value\nn1,1800000000,1\nn1,1800000000,2\nh,time,value\nn1,1800000300,2\nn1,1800000600,\n",
       }) {
    const std::vector<forecast::Sample> samples = forecast::read_samples(text, "f");
    ASSERT_EQ(samples.size(), 2) << text;
    EXPECT_EQ(unix_seconds(samples[0].time), 1'800'000'000) << text;
    EXPECT_EQ(unix_seconds(samples[1].time), 1'800'000'300) << text;
    EXPECT_EQ(samples[0].value, 1.5) << text;
    EXPECT_EQ(samples[1].value, 2) << text;
  }
  EXPECT_EQ(forecast::read_samples("time,cpu,memory\n1,2,3\n", "f", "Memory").front().value, 3);
}

TEST(SeriesFile, TellsDaysFromMonthsByTheWholeColumn) {
  for (const char* text : {
           "12/01/2027 09:05,1\n13/01/2027 21:05,2\n",
           "time,value\n(local),(%)\n1/12/2027 9:05 AM,1\n1/13/2027 9:05:00 PM,2\n",
           "12.1.2027 9:05;1\n13.1.2027 21:05;2\n",
       }) {
    const std::vector<forecast::Sample> samples = forecast::read_samples(text, "f");
    EXPECT_EQ(samples.at(0).time, parse_timestamp("2027-01-12 09:05")) << text;
    EXPECT_EQ(samples.at(1).time, parse_timestamp("2027-01-13 21:05")) << text;
  }
}

TEST(SeriesFile, MayNameItsMonths) {
  for (const std::string time : {"11 Mar 2026 21:05:00", "11-MAR-26 9:05 pm", "March 11th, 2026 9:05:00 PM",
                                 "Wed Mar 11 21:05:00 2026", "2026-Mar-11 21:05", "11/Mar/2026:21:05:00"}) {
    EXPECT_EQ(forecast::read_samples(time + ";1", "f").at(0).time, parse_timestamp("2026-03-11 21:05"))
        << time;
  }
  EXPECT_EQ(forecast::read_samples("Wed, 11 Mar 2026 21:05:00 +0100;1", "f").at(0).time,
            parse_timestamp("2026-03-11T20:05Z"));
}

TEST(SeriesFile, MayHaveGroupedDigitsErrorCellsAndTotals) {
  for (const char* text : {
           "1,\"1,500.00\"\n2,\"2,000\"\n3,#DIV/0!\n4,0.5\nTotal,\"3,500.50\"\n",
           "1;1.500\n2;2.000,0\nSubtotal (2 rows);3.500\n3;#WERT!\n4;0,5\n;3.500,5\nExported in 2026\n",
           "1;1 500\n2;2\u202f000\n3;Err:502\n4;0,5\nSumme;3 500,5\n",
           "value;time\n1'500;1\n2'000.0;2\n7;#REF!\n0.5;4\n3500.5;Average:\n",
       }) {
    std::vector<double> values;
    for (const forecast::Sample& sample : forecast::read_samples(text, "f")) values.push_back(sample.value);
    EXPECT_THAT(values, testing::ElementsAre(1500, 2000, 0.5)) << text;
  }
}

TEST(SeriesFile, IsRefusedWithLineAndCause) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"timestamp,value\n", "f: it has no row"},
           {"timestamp,value\n01/02/2027 10:00,1\n",
            "\"01/02/2027 10:00\" may have its day or its month first"},
           {"13/01/2027,1\n01/14/2027,1\n", "f:2: \"01/14/2027\" is not a date"},
           {"46402.5,1\n46402.5035,2\n", "a spreadsheet's day numbers"},
           {"1,1\n2,high\n", "f:2: \"high\" is not a number"},
           {"1,1\n2,inf\n", "f:2: \"inf\" is not a number"},
           {"1,1\n2,1,5\n", "f:2: the row has 3 cells"},
           {"1;1,234\n2;17\n", "may mark decimals or thousands"},
           {"1;1,234\n2;1.5\n", "the comma in \"1,234\" may mark decimals or thousands"},
           {"1;1,25\n2;1.5\n", "f:2: \"1.5\" and an earlier value differ"},
           {"1;1,500.5\n2;1.500,5\n", "f:2: \"1.500,5\" and an earlier value differ"},
           {"1;12,34.5\n", "f:1: \"12,34.5\" is not a number"},
           {"1,1\nnoon,2\n3,3\n", "f:2: \"noon\" is not a date"},
           {"1 Feb 2027,1\n30 Feb 2027,1\n", "f:2: \"30 Feb 2027\" is not a date"},
           {"1 Feb 2027,1\nMrz 1 2027,1\n", "f:2: \"Mrz 1 2027\" is not a date"},
           {"1,\"2\n", "f:1: a quote is left open"},
           {"time,cpu,memory\n1,2,3\n", "f:2: several columns"},
       }) {
    EXPECT_THAT([input = text] { forecast::read_samples(input, "f"); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(SwfLog, KeepsTheJobsThatRanInOrder) {
  const swf::Log log = swf::read_log(
      "; MaxProcs: 64\n; UnixStartTime: 1000\n\n"
      "2 50 -1 30.5 -1 -1 -1 8 -1 -1 0 3 1 -1 -1 -1 -1 -1\n"
      "1 10 5 100 4 -1 -1 2 600 -1 1 7 1 9 -1 -1 -1 -1 ; a remark\n"
      "1 10 5 40 4 -1 -1 2 600 -1 2 7 1 9 -1 -1 -1 -1\n"
      "3 60 -1 -1 -1 -1 -1 8 60 -1 5 3 1 -1 -1 -1 -1 -1\n",
      "f");
  EXPECT_EQ(log.processors, 64);
  EXPECT_EQ(log.start, from_unix_seconds(1000));
  EXPECT_EQ(log.skipped, 2);
  ASSERT_EQ(log.jobs.size(), 2);
  const swf::Job& first = log.jobs[0];
  EXPECT_EQ(
      std::tuple(first.submit.count(), first.wait.count(), first.run.count(), first.processors, first.user),
      std::tuple(10, 5, 100, 4, 7));
  EXPECT_EQ(first.requested, Seconds{600});
  EXPECT_EQ(std::tuple(log.jobs[1].processors, log.jobs[1].completed, log.jobs[1].requested.has_value()),
            std::tuple(8, false, false));
}

TEST(SwfLog, IsRefusedWithLineAndCause) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"; nothing\n", "f: the log has no job"},
           {";\n1 2 3\n", "f:2: a job has 18 fields"},
           {"1 0 0 long 4 -1 -1 2 600 -1 1 7 1 9 -1 -1 -1 -1", "f:1: the run time is \"long\""},
       }) {
    EXPECT_THAT([input = text] { swf::read_log(input, "f"); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace blomers
