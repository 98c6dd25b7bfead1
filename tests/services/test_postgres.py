"""Reading and saving tables of a real PostgreSQL."""

import unittest

from job_runner import JobTest
from servers import HOST, SECRET, Postgres, reserve_port

STAGING = "SELECT count(*) FROM pg_class WHERE relname LIKE '\\_pipe%'"


class PostgresTest(JobTest):
    server: Postgres
    prelude = 'let url = env("URL").get()\n'

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Postgres()
        cls.addClassCleanup(cls.server.close)
        cls.server.wait_until_ready()
        cls.variables = {"URL": cls.server.url}

    def setUp(self) -> None:
        super().setUp()
        self.server.sql("""DROP SCHEMA public CASCADE; CREATE SCHEMA public;
            CREATE TABLE numbers AS SELECT n FROM generate_series(1, 10000) AS n""")

    def test_rows_of_every_type_read_back(self) -> None:
        job = r"""
            record Row { n: Int, x: Float, `say "hi"`: String, ok: Bool, on: Date, at: Option[Timestamp], tags: Map[String, List[Int]] }
            let rows = [
              Row(-9223372036854775808, NAN, "'); DROP TABLE numbers; --", true, date(1, 1, 1), None, Map()),
              Row(7, 0.1, "é\t\\N", false, date(9999, 12, 31), Some(fromEpochMillis(-1)), [("b", [1]), ("a", [])].toMap()),
            ]
            parallelize(rows, 3).saveToTable(url, "public.Odd \"name")
            println(table[Row](url, r#"SELECT * FROM "Odd ""name" ORDER BY n; "#).collect() == rows)
        """
        self.assertEqual(self.output(job), "true")
        self.assertEqual(
            self.server.sql('SELECT "on", "at" FROM "Odd ""name" WHERE n = 7')[:33], "9999-12-31|1969-12-31 23:59:59.99"
        )

    def test_the_servers_own_types_fit_fields(self) -> None:
        job = """
            let query = "SELECT 1::int2, 1.10::numeric, 1.10::numeric, 3.0::numeric, 0.5::float4, ARRAY[1, NULL], " +
              "'2020-02-29'::timestamp, '1 day'::interval, '[1]'::jsonb -- a comment"
            println(table[(Float, String, Float, Int, Float, List[Option[Int]], Date, String, List[Int])](url, query).first())
        """
        self.assertEqual(self.output(job), "(1.0,1.10,1.1,3,0.5,[Some(1), None],2020-02-29,1 day,[1])")

    def test_ranges_cover_every_row_once(self) -> None:
        job = """
            let query = "SELECT nullif(n, 5) AS n, date '2020-01-01' + n AS day, n / 7.0 AS x, NULL::int AS none FROM numbers"
            record Row { n: Option[Int] }
            for column in ["n", "day", "x", "none"] {
              let sizes = table[Row](url, query, partitionColumn = column, partitions = 3).glom().map(rows => rows.length())
              println((sizes.sum(), sizes.max() < 3400))
            }
        """
        self.assertEqual(self.output(job).split(), ["(10000,true)"] * 3 + ["(10000,false)"])

    def test_every_read_sees_one_snapshot(self) -> None:
        gate = self.gate()
        source = """
            let numbers = table[Int](url, "SELECT n FROM numbers", partitionColumn = "n")
            println(numbers.count())
            waitAtGate()
            println(numbers.count())
        """
        job = self.start(source, "--ranks", "3", PIPEC_KILL_AT="0:stage:3")
        with gate.open("w"):
            self.server.sql("DELETE FROM numbers WHERE n % 2 = 0")
        stdout, stderr = self.finish(job)
        self.assertEqual(stdout, "10000\n10000")
        self.assertIn("lost rank 0", stderr)

    def test_a_job_may_replace_its_input_but_not_read_it_again(self) -> None:
        job = """
            record Row { n: Int }
            let rows = table[Row](url, "SELECT * FROM numbers", partitionColumn = "n")
            rows.filter(row => row.n <= 10).saveToTable(url, "numbers", overwrite = true)
            println(rows.count())
        """
        self.assert_refused("the table `numbers` was replaced", job)
        self.assertEqual(self.server.sql("SELECT sum(n) FROM numbers"), "55")

    def test_a_join_to_parquet_is_saved_once_whichever_rank_dies(self) -> None:
        self.output('range(0, 10_000).map(n => (n, "name ${n}")).saveAsParquet("names")')
        job = """
            record Row { number: Int, name: String }
            table[Int](url, "SELECT n FROM numbers", partitionColumn = "n")
              .map(n => (n, n))
              .join(parquet[(Int, String)]("names"), partitions = 9)
              .map((n, (_, name)) => Row(n, name))
              .saveToTable(url, "joined", append = true)
        """
        for saves, kill in enumerate(["1:task:1", "2:copied:1", "0:copied:2", "0:committed:1"], start=1):
            self.output_despite(kill, job)
            right = self.server.sql(
                "SELECT count(*), count(DISTINCT number), bool_and(name = 'name ' || number) FROM joined"
            )
            self.assertEqual(right, f"{9999 * saves}|9999|t", kill)
        self.assertEqual(self.server.sql(STAGING), "0")

    def test_a_failed_or_killed_save_changes_nothing(self) -> None:
        save = 'range(0, 100, partitions = 4).map(n => 1 / (n - DIVISOR)).saveToTable(url, "numbers", overwrite = true)'
        self.assert_refused("division by zero", save.replace("DIVISOR", "99"))
        self.assertEqual(self.server.sql(STAGING), "0")

        gate = self.gate()
        job = self.start(
            'range(0, 1, partitions = 1).pipe(["cat", "gate"]).saveToTable(url, "numbers", overwrite = true)'
        )
        with gate.open("w"):
            job.kill()
            job.wait()
        self.assertEqual(self.server.sql("SELECT count(*) FROM numbers"), "10000")
        self.assertNotEqual(self.server.sql(STAGING), "0")
        self.output(save.replace("DIVISOR", "100"))
        self.assertEqual(self.server.sql(STAGING), "0")

    def test_appending_converts_to_the_tables_types(self) -> None:
        self.server.sql("CREATE TABLE t (id serial, user_key uuid, n int2, tags jsonb)")
        self.output("""
            record Row { userKey: String, n: Int, tags: List[String] }
            parallelize([Row("00000000000000000000000000000001", 2, ["a"])]).saveToTable(url, "t", append = true)
        """)
        self.assertEqual(self.server.sql("TABLE t"), '1|00000000-0000-0000-0000-000000000001|2|["a"]')

    def test_each_mistake_is_named_and_no_password_shown(self) -> None:
        url = self.server.url
        read = 'println(table[Int](url, "SELECT n FROM numbers").count())'
        with reserve_port() as closed:
            nowhere = f"postgresql://ann:{SECRET}@{HOST}:{closed.getsockname()[1]}/postgres"
            self.assert_refused("Connection refused", read, URL=nowhere)
        self.assert_refused("password authentication failed", read, URL=url.replace(SECRET, SECRET + "x"))
        self.assert_refused(
            "password authentication failed", read.replace("url", f'"{url.replace(SECRET, SECRET + "x")}"')
        )
        for odd in ["@", "/", "%"]:
            self.assert_refused("the URL is not of the form", read, URL=url.replace(SECRET, SECRET.replace("-", odd)))
        self.assert_refused('relation "none" does not exist', read.replace("numbers", "none"))
        self.assert_refused("cannot insert multiple commands", read.replace("numbers", "numbers; DROP TABLE numbers"))
        self.assert_refused(
            "column `n` holds null, which is not an Int", 'table[Int](url, "SELECT NULL::int AS n").first()'
        )
        self.assert_refused("the table `numbers` already exists", 'range(0, 1).saveToTable(url, "numbers")')
        self.assert_refused("has no column `value`", 'range(0, 1).saveToTable(url, "numbers", append = true)')


if __name__ == "__main__":
    unittest.main()
