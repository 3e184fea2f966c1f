-- A database as version 1 of the schema has it. Users keep these, so this file must never change.
CREATE DATABASE profiles;
CREATE TABLE profiles.schema_version (version UInt32) ENGINE = ReplacingMergeTree ORDER BY version;
CREATE TABLE profiles.frames (
  id UInt64, function String, symbol String, defining_file String, file String, line UInt32,
  start_line UInt32, module String, build_id String, mode UInt8, is_inlined UInt8
) ENGINE = ReplacingMergeTree ORDER BY id;
CREATE TABLE profiles.stacks (
  id UInt64, hash UInt64, frames Array(UInt64), comm String, state String, sample_labels String
) ENGINE = ReplacingMergeTree ORDER BY id;
CREATE TABLE profiles.windows (
  id UInt64, steps_low Array(UInt8), steps_high Array(UInt64), samples Array(UInt64),
  periods Array(UInt64), start DateTime, length_ns UInt64, event String, unit String, recorded_event String,
  labels Array(String), label_set UInt64, sample_keys Array(String), has_counts UInt8,
  lost_samples UInt64, kept_samples UInt64, cut_stacks UInt64, is_damaged UInt8, was_throttled UInt8,
  period UInt64
) ENGINE = ReplacingMergeTree PARTITION BY toDate(start) ORDER BY (start, id);
INSERT INTO profiles.frames VALUES
  (101, 'main', 'main', 'app.c', 'app.c', 12, 10, '/bin/app', 'ab12', 2, 0),
  (102, 'parse', 'parse', 'parse.c', 'parse.c', 21, 20, '/bin/app', 'ab12', 2, 0);
INSERT INTO profiles.stacks VALUES (513, 201, [101, 102], 'app', '', '');
INSERT INTO profiles.windows VALUES
  (301, [1], [2], [3], [3000],
   1700000000, 10000000000, 'cpu-clock', 'nanoseconds', 'cpu-clock:u', ['host=web1', 'service=api'],
   401, [], 1, 0, 3, 0, 0, 0, 3000);
INSERT INTO profiles.schema_version VALUES (1)
