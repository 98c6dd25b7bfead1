"""Reading and saving on a real S3 service."""

import unittest

from job_runner import JobTest
from servers import HOST, SECRET, SeaweedFs, reserve_port

SAVE_WORDS = 'range(0, 200_000, partitions = 4).map(n => "w${n % 1000} all").saveAsTextFile("s3://data/FOLDER/in")\n'
COUNT_WORDS = """
    textFile("s3://data/FOLDER/in", 6)
      .flatMap(line => line.words())
      .map(word => (word, 1))
      .reduceByKey((a, b) => a + b, 3)
      .saveAsTextFile("s3://data/FOLDER/out", overwrite = true)
    let lines = textFile("s3a://data/FOLDER/out").collect()
    println(lines.sorted() == ((0..1000).map(n => "(w${n},200)") + ["(all,200000)"]).sorted())
"""


class S3Test(JobTest):
    server: SeaweedFs

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = SeaweedFs()
        cls.addClassCleanup(cls.server.close)
        cls.server.wait_until_ready()
        cls.variables = cls.server.variables()

    def test_listings_go_past_a_thousand_keys(self) -> None:
        self.server.request("PUT", "data/many/f[0001-1100].txt", b"line\n")
        job = 'println((listFiles("s3://data/many").length(), textFile("s3://data/m*/f10?[0-4].txt").count()))'
        self.assertEqual(self.output(job), "(1100,50)")

    def test_large_and_partitioned_files_read_back(self) -> None:
        job = """
            record Row { n: Int, text: String, kind: String }
            let rows = range(0, 300_000, partitions = 2).map(n => Row(n, "${n}".sha256(), "a b/${n % 3}"))
            rows.saveAsJson("s3://data/large.json", single = true)
            rows.saveAsParquet("s3://data/table", partitionBy = ["kind"])
            let digests = [rows, json[Row]("s3://data/large.json", partitions = 3), parquet[Row]("s3://data/table")]
              .map(copy => copy.map(row => hash(row) % 1_000_000).sum())
            println(digests.distinct().length())
        """
        self.assertEqual(self.output(job), "1")

    def test_word_count_outlives_a_rank(self) -> None:
        self.output(SAVE_WORDS.replace("FOLDER", "ranks"))
        for kill in ["1:task:1", "0:exchange:1"]:
            self.assertEqual(self.output_despite(kill, COUNT_WORDS.replace("FOLDER", "ranks")), "true")
        self.assertEqual(self.server.request("GET", "data/ranks/out/_SUCCESS"), b"")

    def test_a_job_outlives_a_restart_of_the_service(self) -> None:
        gate = self.gate()
        job = self.start((SAVE_WORDS + "waitAtGate()" + COUNT_WORDS).replace("FOLDER", "restart"))
        with gate.open("w"):
            self.server.kill()
        self.server.start()
        self.assertEqual(self.finish(job)[0], "true")

    def test_a_failed_overwrite_loses_nothing(self) -> None:
        save = 'range(0, 100, partitions = 4).map(n => 100 / (LAST - n)).saveAsTextFile("s3://data/kept", overwrite = true)'
        self.output(save.replace("LAST", "100"))
        self.assert_refused("division by zero", save.replace("LAST", "99"))
        self.assertEqual(self.output('println(textFile("s3://data/kept").map(n => n.toInt()).sum())'), "482")

    def test_each_mistake_is_named_and_no_secret_shown(self) -> None:
        read = 'println(textFile("s3://data/ready").count())'
        with reserve_port() as closed:
            self.assert_refused("cannot reach", read, AWS_ENDPOINT_URL=f"http://{HOST}:{closed.getsockname()[1]}")
        self.assert_refused("the credentials were refused", read, AWS_SECRET_ACCESS_KEY=SECRET + "x")
        self.assert_refused("cannot hold credentials", read.replace("data", f"ann:{SECRET}@data"))
        self.assert_refused("there is no bucket `none`", read.replace("data", "none"))
        self.assert_refused("s3://data/none", read.replace("ready", "none"))

    def test_hdfs_without_hadoop_is_explained(self) -> None:
        with reserve_port() as closed:
            read = f'println(textFile("hdfs://{HOST}:{closed.getsockname()[1]}/in").count())'
            self.assert_refused("no Hadoop installation was found", read)


if __name__ == "__main__":
    unittest.main()
