use Data::Dumper;
$Data::Dumper::Sortkeys = 1;
print "### dumper\n", Dumper({ user => $ENV{DB_USER}, password => $ENV{DB_PASSWORD}, tokens => [@ENV{qw(API_KEY SMTP_PASS)}] });
use Carp;
sub db_connect { print Carp::longmess('connection refused') }
sub login { db_connect(@_) }
print "### trace\n";
login($ENV{DB_USER}, $ENV{SMTP_PASS});
