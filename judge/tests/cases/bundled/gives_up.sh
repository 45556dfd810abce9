read -r n
echo "1 7 $n"
